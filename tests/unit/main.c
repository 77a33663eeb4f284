#include "base/file.h"
#include "suites.h"

#include <sodium.h>
#include <stdio.h>

static char *scratch_root;

char *scratch_folder(void)
{
    char *folder = g_mkdtemp(g_build_filename(scratch_root, "XXXXXX", NULL));
    ck_assert_ptr_nonnull(folder);
    return folder;
}

struct smt_state *new_state(const char *text, bool whole)
{
    struct smt_script *script = smt_script_new(1000000);
    g_string_append(script->text, text);
    script->complete = whole;
    return smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
}

enum smt_need advance(struct smt_state *state, GString *replies)
{
    g_autoptr(GString) unwanted = g_string_new(NULL);
    return smt_state_advance(state, &(size_t){SIZE_MAX}, replies ? replies : unwanted);
}

struct smt_state *first_check(const char *text)
{
    struct smt_state *state = new_state(text, true);
    for (enum smt_need need = SMT_NEEDS_INPUT; need != SMT_NEEDS_CHECK && need != SMT_FINISHED;)
        need = advance(state, NULL);
    return state;
}

static void add_suite(SRunner *runner, const char *name, void (*add_tests)(TCase *))
{
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    srunner_add_suite(runner, suite);
}

int main(void)
{
    scratch_root = g_dir_make_tmp("vsel-unit-XXXXXX", NULL);
    if (!scratch_root || sodium_init() < 0)
        return EXIT_FAILURE;
    SRunner *runner = srunner_create(NULL);
#define ADD_SUITE(name) add_suite(runner, #name, name##_tests);
    SUITES(ADD_SUITE)
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    file_remove_tree(scratch_root);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
