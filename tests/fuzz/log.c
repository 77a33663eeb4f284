/* Edits to a small log, which is then merged into an empty one and read back: each three bytes are
 * a place and a new value. */
#include "fuzz.h"
#include "store/examples.h"
#include "store/merge.h"
#include "store/record.h"

static const char *const names[] = {"a", "b", NULL};
static struct error error;

static GString *image_of(sqlite3 *sqlite)
{
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(sqlite, "main", &size, 0);
    GString *image = g_string_new_len((char *)bytes, size);
    sqlite3_free(bytes);
    return image;
}

static void make_images(GString **empty, GString **filled)
{
    sqlite3 *blank;
    sqlite3_open(":memory:", &blank);
    sqlite3_exec(blank, "PRAGMA page_size = 512; CREATE TABLE t (x); DROP TABLE t", NULL, NULL,
                 NULL);
    g_autoptr(GString) image = image_of(blank);
    sqlite3_close(blank);
    struct database db;
    if (database_open_image(&db, image, &error) < 0)
        abort();
    *empty = image_of(db.sqlite);

    struct record *record = record_new(PURPOSE_COLLECT, 0, "q", "f", "");
    record->dataset = g_strdup("d");
    record->logic = g_strdup("L");
    record->limit_s = 1;
    record->feature_names = names;
    record->features = g_new0(float, record->feature_count = 2);
    struct check_result check;
    check_result_init(&check);
    g_array_append_vals(check.runs, &(struct run){"s", "1", RUN_SAT, .launch_probability = 1}, 1);
    g_array_append_val(record->checks, check);
    record_write(&db, record, &error);
    record_free(record);
    *filled = image_of(db.sqlite);
    database_close(&db);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static GString *empty, *filled;
    if (!empty)
        make_images(&empty, &filled);
    g_autoptr(GString) image = g_string_new_len(filled->str, (gssize)filled->len);
    for (size_t i = 0; i + 3 <= size; i += 3)
        image->str[(size_t)(data[i] << 8 | data[i + 1]) % image->len] = (char)data[i + 2];

    struct database db;
    struct merging merging = {0};
    database_open_image(&db, empty, &error);
    int r = database_open_image(&merging.source, image, &error);
    for (r = r ? r : merge_check(&merging, &db, &error); r == 0 && !merging.finished;)
        r = merge_some(&merging, &db, &error);
    struct dataset dataset;
    dataset_init(&dataset, names);
    if (r == 0)
        examples_load(&db, &(struct selection){"", .held_out = ""}, &dataset, &error);
    dataset_done(&dataset);
    database_close(&merging.source);
    database_close(&db);
    return 0;
}
