#include "fleet/link.h"

#include "build_config.h"

enum {
    MOST_SILENT_BEATS = 4,
    MAX_NOTE_BYTES = 2 * LINK_CHUNK_BYTES,
    MAX_ADDRESS_BYTES = 200,
    MAX_HOST_BYTES = 64,
    MOST_HOSTS = 10000,
};

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

/* Or a peer could make the daemon publish to any subject that the daemon may write. */
static bool is_mailbox(const char *address)
{
    size_t length = address ? strlen(address) : 0;
    return length && length <= MAX_ADDRESS_BYTES && g_str_has_prefix(address, BROKER_INBOXES) &&
           strspn(address, NAME_LETTERS) == length && !strstr(address, "..") &&
           address[length - 1] != '.';
}

bool link_is_same_daemon(const char *address, const char *other)
{
    return strncmp(address, other, (size_t)(strrchr(address, '.') - address) + 1) == 0;
}

/* An interned text is never freed, so there is a limit on them. */
static const char *intern_host(const char *said)
{
    static unsigned count;
    g_autofree char *name = g_strcanon(g_strndup(said, MAX_HOST_BYTES), NAME_LETTERS, '_');
    return *name && (g_quark_try_string(name) || count++ < MOST_HOSTS) ? g_intern_string(name)
                                                                       : "unnamed";
}

static void give_up(struct link *link, const char *why)
{
    link->events->broken(link->owner, why);
}

static void take_note(struct link *link, const Peer__Note *note)
{
    bool is_first = !link->received++;
    if (is_first)
        link->host = intern_host(note->host);
    if (is_first &&
        (note->protocol != FLEET_PROTOCOL || !g_str_equal(note->version, VSEL_VERSION))) {
        g_autofree char *why = g_strdup_printf(
            "runs vsel %.40s with fleet protocol %u, and this daemon runs %s with %d; install the "
            "same version on both",
            note->version, note->protocol, VSEL_VERSION, FLEET_PROTOCOL);
        give_up(link, why);
    } else if (note->serial != link->received) {
        give_up(link, "sent a message that the broker has lost");
    } else if (note->body_case == PEER__NOTE__BODY_END) {
        link->has_ended = true;
        give_up(link, NULL);
    } else if (note->body_case && !link->events->note(link->owner, note)) {
        give_up(link, "sent a message that makes no sense");
    }
}

void link_receive(struct link *link, const struct parcel *parcel)
{
    if (!parcel || parcel->status == BROKER_NO_RESPONDERS) {
        link->has_ended = true;
        give_up(link, parcel && link->peer ? "is gone" : NULL);
        return;
    }
    if (!link->peer && is_mailbox(parcel->reply))
        link->peer = g_strdup(parcel->reply);
    if (link->peer && g_strcmp0(link->peer, parcel->reply) != 0)
        return;
    link->silent_beats = 0;
    Peer__Note *note = link->peer && parcel->length <= MAX_NOTE_BYTES
                           ? peer__note__unpack(NULL, parcel->length, parcel->bytes)
                           : NULL;
    if (note)
        take_note(link, note);
    else
        give_up(link, "sent a malformed message");
    peer__note__free_unpacked(note, NULL);
}

static void on_parcel(void *link, const struct parcel *parcel)
{
    link_receive(link, parcel);
}

/* Beats are counted and not timed, so that a stall of this daemon does not look like the other's.
 */
static void on_beat(uv_timer_t *timer)
{
    struct link *link = (struct link *)timer;
    if (link->silent_beats++ == MOST_SILENT_BEATS) {
        give_up(link, "does not answer, or the broker is too slow");
        return;
    }
    link->has_spoken = false;
    link->events->beat(link->owner);
    if (link->peer && !link->has_spoken)
        link_send(link, &(Peer__Note)PEER__NOTE__INIT);
}

void link_open(struct link *link, uv_loop_t *loop, struct broker *broker,
               const struct link_events *events, void *owner)
{
    *link = (struct link){.broker = broker,
                          .mailbox = {on_parcel, .owner = link},
                          .events = events,
                          .owner = owner,
                          .host = "of unknown name"};
    mailbox_open(&link->mailbox, broker);
    uv_timer_init(loop, &link->timer);
    uv_timer_start(&link->timer, on_beat, LINK_BEAT_MS, LINK_BEAT_MS);
}

void link_send(struct link *link, Peer__Note *note)
{
    if (!link_is_open(link) || link->has_ended)
        return;
    note->serial = ++link->sent;
    if (note->serial == 1) {
        note->protocol = FLEET_PROTOCOL;
        note->version = (char *)VSEL_VERSION;
        note->host = (char *)g_get_host_name();
    }
    link->has_spoken = true;
    broker_send(link->broker, link->peer ? link->peer : BROKER_WORK, &link->mailbox, &note->base);
}

static void on_closed(uv_handle_t *timer)
{
    struct link *link = (struct link *)timer;
    g_free(link->peer);
    g_free(link->owner);
}

void link_close(struct link *link)
{
    if (link->peer)
        link_send(link, LINK_NOTE(END, end, &(Peer__End)PEER__END__INIT));
    mailbox_close(&link->mailbox, link->broker);
    uv_close((uv_handle_t *)&link->timer, on_closed);
}
