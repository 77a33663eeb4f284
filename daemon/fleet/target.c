#include "fleet/target.h"

#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_PORT = 4222, MAX_PASSWORD_BYTES = 4096 };

static bool is_loopback(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    return g_ascii_strcasecmp(host, "localhost") == 0 ||
           (inet_pton(AF_INET, host, &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

/* The URL is never quoted, since it may hold a password. */
static int read_url(const char *url, struct target *target, struct error *error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "", *host = uri ? g_uri_get_host(uri) : NULL;
    bool is_tls = g_str_equal(scheme, "tls");
    if (!host || !*host || strpbrk(host, ", @/") || !(is_tls || g_str_equal(scheme, "nats")) ||
        strlen(g_uri_get_path(uri)) > 1)
        return error_set(error, -EINVAL, "fleet.url: expected nats://HOST:PORT");
    if (g_uri_get_userinfo(uri))
        return error_set(error, -EINVAL,
                         "fleet.url: others may read this file, so give the credentials as "
                         "fleet.user and fleet.password_file");
    int port = g_uri_get_port(uri) < 0 ? DEFAULT_PORT : g_uri_get_port(uri);
    target->url = g_uri_join(G_URI_FLAGS_NONE, "nats", NULL, host, port, "", NULL, NULL);
    target->host = g_strdup(host);
    target->uses_tls = is_tls || target->ca_file || !is_loopback(host);
    return 0;
}

static int read_password(const char *path, struct target *target, struct error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct stat file;
    if (file_read(path, MAX_PASSWORD_BYTES, text, error) < 0)
        return error_set(error, -EINVAL, "fleet.password_file: %s", error->message);
    if (stat(path, &file) < 0 || file.st_mode & S_IRWXO)
        return error_set(error, -EINVAL,
                         "fleet.password_file: every user can read %s; run `chmod o= %s`", path,
                         path);
    target->password = g_strstrip(g_strdup(text_after_mark(text->str)));
    if (!*target->password || strpbrk(target->password, "\"\\\r\n"))
        return error_set(error, -EINVAL,
                         "fleet.password_file: expected one line in %s, without \" or \\", path);
    return 0;
}

static int check_safety(const struct settings *settings, const char *sandbox_gap,
                        const struct target *target, struct error *error)
{
    bool is_near = is_loopback(target->host);
    if (!target->user && !is_near)
        return error_set(error, -EINVAL,
                         "fleet: a broker that is not on loopback needs TLS, and the settings "
                         "fleet.user and fleet.password_file");
    if (!target->user && settings_are_shared(settings))
        return error_set(error, -EINVAL,
                         "fleet: a daemon for several users needs fleet.user and "
                         "fleet.password_file, or any of them could read what it sends");
    if (settings->fleet.work && sandbox_gap && (settings->sandbox || !is_near))
        return error_set(error, -EINVAL, "fleet.work: others' runs need the sandbox, but %s",
                         sandbox_gap);
    return 0;
}

static int fill(const struct settings *settings, const char *sandbox_gap, struct target *target,
                struct error *error)
{
    const struct fleet_settings *fleet = &settings->fleet;
    *target = (struct target){.user = g_strdup(fleet->user),
                              .ca_file = g_strdup(fleet->ca_file),
                              .writes_cache = fleet_cache_mode(fleet) == FLEET_CACHE_WRITE};
    if (!fleet->url)
        return error_set(error, -EINVAL, "fleet.url: this key is missing");
    if (!fleet->user != !fleet->password_file)
        return error_set(error, -EINVAL, "fleet: give both user and password_file, or neither");
    if (fleet->ca_file && access(fleet->ca_file, R_OK) < 0)
        return error_set(error, -EINVAL, "fleet.ca_file: cannot read %s: %s", fleet->ca_file,
                         g_strerror(errno));
    int r = read_url(fleet->url, target, error);
    if (r == 0 && fleet->password_file)
        r = read_password(fleet->password_file, target, error);
    return r < 0 ? r : check_safety(settings, sandbox_gap, target, error);
}

int target_read(const struct settings *settings, const char *sandbox_gap, struct target **out,
                struct error *error)
{
    const struct fleet_settings *fleet = &settings->fleet;
    *out = NULL;
    if (!fleet_cache_mode(fleet) && !fleet->offload && !fleet->work)
        return 0;
    *out = g_atomic_rc_box_new0(struct target);
    int r = fill(settings, sandbox_gap, *out, error);
    if (r < 0)
        g_clear_pointer(out, target_unref);
    return r;
}

struct target *target_ref(struct target *target)
{
    return g_atomic_rc_box_acquire(target);
}

static void clear_target(void *data)
{
    struct target *target = data;
    g_free(target->url);
    g_free(target->host);
    g_free(target->user);
    g_free(target->password);
    g_free(target->ca_file);
}

void target_unref(struct target *target)
{
    g_atomic_rc_box_release_full(target, clear_target);
}

bool target_equals(const struct target *one, const struct target *other)
{
    if (!one || !other)
        return one == other;
    return g_str_equal(one->url, other->url) && one->uses_tls == other->uses_tls &&
           g_strcmp0(one->user, other->user) == 0 &&
           g_strcmp0(one->password, other->password) == 0 &&
           g_strcmp0(one->ca_file, other->ca_file) == 0 && one->writes_cache == other->writes_cache;
}
