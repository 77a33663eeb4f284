/* GLib's locks and counts are futexes and atomics in code that ThreadSanitizer has not compiled, so
 * it cannot see the order that they give. A build with it links this in front of GLib, to tell it.
 */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

void(g_mutex_lock)(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void(g_mutex_unlock)(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

static void *acquired(void *data)
{
    if (data)
        __tsan_acquire(data);
    return data;
}

void g_async_queue_push(GAsyncQueue *queue, void *data)
{
    __tsan_release(data);
    REAL(g_async_queue_push)(queue, data);
}

/* It would also hold back a signal for as long as the thread that got it waits on such a futex. */
void *g_async_queue_pop(GAsyncQueue *queue)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    void *data = acquired(REAL(g_async_queue_pop)(queue));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return data;
}

void *g_async_queue_try_pop(GAsyncQueue *queue)
{
    return acquired(REAL(g_async_queue_try_pop)(queue));
}

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(void *box)
{
    clear_box(acquired(box));
}

void g_atomic_rc_box_release_full(void *mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

/* Nor can it see libuv close a descriptor this way, so the number's next use would seem to race. */
long syscall(long sysno, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, sysno);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (sysno == SYS_close)
        return close((int)words[0]);
    return REAL(syscall)(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}
