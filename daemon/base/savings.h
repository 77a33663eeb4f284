/* The time that vsel saves is estimated only once there are this many uniform audits. */
#pragma once

enum { SAVINGS_MIN_AUDITS = 30 };
