/* vsel-unpack FORMAT <FILE: writes what a compressed file holds to standard output. It succeeds
 * only if the whole file was valid; otherwise it says why on standard error. */
#include <archive.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE_BYTES = 64 * 1024, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

enum result { SOUND, DAMAGED, NO_MEMORY };

static unsigned char piece[PIECE_BYTES];

/* libarchive does not compare gzip's checksum, and so would pass on a damaged script. */
static enum result unpack_gzip(void)
{
    static unsigned char packed[PIECE_BYTES];
    z_stream stream = {0};
    int state = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (state == Z_OK || state == Z_STREAM_END) {
        if (!stream.avail_in) {
            stream.next_in = packed;
            stream.avail_in = (unsigned)fread(packed, 1, sizeof packed, stdin);
        }
        if (state == Z_STREAM_END && !stream.avail_in)
            break;
        if (state == Z_STREAM_END) /* several files may have been joined */
            inflateReset(&stream);
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        state = inflate(&stream, Z_NO_FLUSH);
        fwrite(piece, 1, sizeof piece - stream.avail_out, stdout);
    }
    inflateEnd(&stream);
    return state == Z_STREAM_END ? SOUND : state == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static enum result unpack_other(off_t packed_bytes)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    int state = archive_read_open_fd(archive, STDIN_FILENO, PIECE_BYTES);
    if (state == ARCHIVE_OK)
        state = archive_read_next_header(archive, &entry);
    la_ssize_t length = state == ARCHIVE_EOF ? 0 : -1;
    while (state == ARCHIVE_OK && (length = archive_read_data(archive, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)length, stdout);
    /* libarchive passes on a file whose header it does not know, and stops before an unknown end.
     */
    bool sound = length == 0 && archive_filter_count(archive) > 1 &&
                 archive_filter_bytes(archive, -1) == packed_bytes;
    enum result result = sound ? SOUND : archive_errno(archive) == ENOMEM ? NO_MEMORY : DAMAGED;
    archive_read_free(archive);
    return result;
}

int main(int argc, char **argv)
{
    off_t packed_bytes = lseek(STDIN_FILENO, 0, SEEK_END);
    if (argc != 2 || lseek(STDIN_FILENO, 0, SEEK_SET) < 0) {
        fputs("vsel-unpack: only vsel's clients run this program\n", stderr);
        return EXIT_FAILURE;
    }
    enum result result = strcmp(argv[1], "gzip") == 0 ? unpack_gzip() : unpack_other(packed_bytes);
    if (result == NO_MEMORY)
        fputs("it does not fit in memory\n", stderr);
    if (result == DAMAGED)
        fprintf(stderr, "the %s data is damaged or cut short\n", argv[1]);
    return result == SOUND && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
