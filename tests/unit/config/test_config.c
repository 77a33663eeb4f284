#include "solve/kinds.h"
#include "suites.h"

#define PROFILE "name: own\ncommand: own\nversion: {flags: -v, pattern: '(.*)'}\nlogics: '*'\n"

static int load(const char *settings, const char *profile, struct config **config,
                struct error *error)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "vseld.yaml", NULL);
    g_autofree char *solvers = g_build_filename(folder, "solvers", NULL);
    g_autofree char *own = g_build_filename(solvers, "own.yaml", NULL);
    ck_assert(g_file_set_contents(path, settings, -1, NULL));
    ck_assert(g_mkdir_with_parents(solvers, 0700) == 0 &&
              g_file_set_contents(own, profile, -1, NULL));
    return config_load(
        &(struct config_source){path, false, PROFILES_FOLDER, .context = KINDS_PROFILE_CONTEXT},
        config, error);
}

static const char *const spellings[] = {
    "cores: 3\nhorizon_s: 2.5\nbuiltin_solvers: false\n",
    "\xef\xbb\xbf# Mine\r\n\r\nCores: 3\r\nHORIZON-S: 2.5\r\nbuiltin_solvers: No",
    "---\n{cores: '3', horizon_s: 25e-1, builtin_solvers: off, solvers_off: , grace_s: ~}\n---\n",
};

START_TEST(settings_are_read_as_people_type_them)
{
    struct config *config;
    struct error error = {""};
    ck_assert_msg(load(spellings[_i], PROFILE, &config, &error) == 0, "%s", error.message);
    ck_assert_uint_eq(config->settings.cores, 3);
    ck_assert_double_eq(config->settings.horizon_s, 2.5);
    ck_assert_double_eq(config->settings.grace_s, 1);
    ck_assert_uint_eq(config->solvers->len, 1);
    config_unref(config);
}

static const char *const mistakes[][3] = {
    {"\ncoers: 2", PROFILE, "vseld.yaml:2: coers: unknown key; expected one of cores,"},
    {"cores: 0", PROFILE, "vseld.yaml:1: cores: expected a whole number from 1 to 4096, not \"0\""},
    {"cores: 1.5", PROFILE, "vseld.yaml:1: cores: expected a whole number"},
    {"horizon_s: 1,5", PROFILE, "vseld.yaml:1: horizon_s: expected a number"},
    {"horizon_s: nan", PROFILE, "vseld.yaml:1: horizon_s: expected a number"},
    {"cores: 1\n\ncores: 2", PROFILE, "vseld.yaml:3: cores: given twice"},
    {"cores = 2", PROFILE, "vseld.yaml:1: expected lines of the form"},
    {"cores: 1\n\tgrace_s: 2", PROFILE, "vseld.yaml:2: not valid YAML"},
    {"cores: 1\n# caf\xe9\n", PROFILE, "vseld.yaml:2: not valid YAML"},
    {"cores: 1\n---\ncores: 2", PROFILE, "vseld.yaml:3: a second document"},
    {"", "", "own.yaml:1: name: this key is missing"},
    {"", PROFILE "lacks: [bvadd, get-modle]", "own.yaml:5: lacks: expected names of features"},
    {"", PROFILE "errors:\n  line: 'line [0-9'", "own.yaml:6: errors.line: expected a regular"},
    {"", PROFILE "unsound:\n  - why: x\n    verdicts: yes",
     "own.yaml:7: unsound.verdicts: expected sat"},
    {"", PROFILE "variants:\n  - name: x", "own.yaml:6: variants.flags: this key is missing"},
    {"", PROFILE "search:\n  - name: x", "own.yaml:6: search.flags: this key is missing"},
    {"", PROFILE "search: [{name: a+b, flags: x}]", "own.yaml:5: search.name: this cannot have"},
    {"", PROFILE "search: [{name: a, flags: x}, {name: A, flags: y}]", "search.name: an earlier"},
    {"", PROFILE "search: [{name: a, prune: 1, only: sat}]", "search.only: a pruned query"},
    {"", PROFILE "search: [{name: a, flags: x, only: true}]", "search.only: expected sat"},
    {"", PROFILE "retries: a+b", "own.yaml:5: retries: expected choices"},
    {"", PROFILE "variants: [{name: z3, flags: x}]",
     "own.yaml:5: variants.name: \"z3\" is already"},
    {"", "name: a\ncommand: a\nversion: {flags: -v, pattern: '(.*)'}",
     "own.yaml:1: logics: this key is missing"},
    {"", PROFILE "unsound: [{why: x, verdicts: true}]",
     "own.yaml:5: unsound.verdicts: expected sat"},
    {"", PROFILE "grid:\n  axes:\n  - {name: a, choices: []}",
     "own.yaml:7: grid.axes.choices: expected at least one"},
    {"", PROFILE "verifier: {properties: [{name: speed}]}",
     "own.yaml:5: verifier.properties.name: expected assertions,"},
};

START_TEST(a_mistake_names_file_line_and_key)
{
    struct config *config;
    struct error error;
    ck_assert_int_lt(load(mistakes[_i][0], mistakes[_i][1], &config, &error), 0);
    ck_assert_contains(error.message, mistakes[_i][2]);
}

START_TEST(a_users_profile_replaces_the_one_of_its_name)
{
    struct config *config;
    ck_assert_int_eq(
        load("solvers_off: cvc5",
             "name: z3\ncommand: mine\nlogics: '*'\nversion: {flags: -v, pattern: '(.*)'}", &config,
             NULL),
        0);
    ck_assert_str_eq(configuration_find(config, "z3")->solver->command.items[0], "mine");
    ck_assert_ptr_null(configuration_find(config, "z3-smt"));
    ck_assert_contains(configuration_left_out(config, configuration_find(config, "cvc5-fmf")),
                       "solvers_off");
    config_unref(config);
}

START_TEST(a_grid_is_cut_down_to_what_the_program_offers)
{
    const struct config *config = shipped_config();
    const struct solver *solver = configuration_find(config, "esbmc")->solver;
    size_t of_li = 0, usable = 0;
    for (size_t i = 0; i < solver_configuration_count(solver); i++) {
        const struct configuration *configuration = solver_configuration(solver, i);
        of_li += configuration->in_grid && !strstr(configuration->name, "bitwuzla") &&
                 !strstr(configuration->name, "cvc5");
        usable += configuration->in_grid && !configuration_left_out(config, configuration);
    }
    ck_assert_uint_eq(of_li, 210);
    ck_assert_uint_eq(usable, 45);
    g_autofree char *flags = g_strjoinv(
        " ", (char **)configuration_find(config, "esbmc.z3.ir.kind.200by4")->flags.items);
    ck_assert_str_eq(flags, "--z3 --ir --k-induction --max-k-step 200 --k-step 4");
}

START_TEST(the_example_settings_are_the_defaults)
{
    struct config *config;
    struct config_source source = {PROFILES_FOLDER "/../vseld.yaml", false, PROFILES_FOLDER,
                                   .context = KINDS_PROFILE_CONTEXT};
    ck_assert_int_eq(config_load(&source, &config, NULL), 0);
    ck_assert_mem_eq(&config->settings, &shipped_config()->settings,
                     offsetof(struct settings, cross_check) + sizeof(bool));
    config_unref(config);
}

/* However a good profile is cut or garbled, it is read or refused with a place. */
START_TEST(a_garbled_profile_is_refused_with_its_line)
{
    g_autofree char *good = NULL;
    ck_assert(g_file_get_contents(_i ? PROFILES_FOLDER "/esbmc.yaml" : PROFILES_FOLDER "/cvc5.yaml",
                                  &good, NULL, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    size_t refused = 0;
    for (size_t i = 0; i < SEEDS; i++) {
        g_autoptr(GString) text = g_string_new(good);
        text->str[random_below(random, text->len)] = "[]{}:,-\"*&\n\t"[i % 12];
        g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
        struct solver solver = {.path = "p"};
        struct error error;
        int r = profile_parse(&solver, text, &(struct profile_context)KINDS_PROFILE_CONTEXT, memory,
                              &error);
        solver_done(&solver);
        if (r < 0) {
            ck_assert_msg(g_regex_match_simple("^p:[0-9]+: .", error.message, 0, 0), "%s",
                          error.message);
            refused++;
        }
    }
    ck_assert_uint_gt(refused, SEEDS / 8);
}

START_TEST(what_a_shipped_solver_lacks_or_works_around_has_version_bounds)
{
    const GPtrArray *profiles = shipped_config()->solvers;
    for (size_t p = 0; p < profiles->len; p++) {
        const struct solver *solver = profiles->pdata[p];
        const struct version_note *notes = solver->by_version.items;
        const struct known_fault *rules = solver->unsound.items;
        /* What cannot be run is the same for every version of the compiler. */
        ck_assert_msg(!solver->base.lacks.count || solver->verifier.runs_program, "%s",
                      solver->path);
        for (size_t i = 0; i < solver->by_version.count; i++)
            ck_assert_msg(notes[i].versions.from || notes[i].versions.up_to, "%s", solver->path);
        for (size_t i = 0; i < solver->unsound.count; i++)
            ck_assert_msg(!rules[i].cure.count || rules[i].versions.from || rules[i].versions.up_to,
                          "%s", rules[i].why);
    }
}

void config_tests(TCase *tests)
{
    tcase_add_test(tests, what_a_shipped_solver_lacks_or_works_around_has_version_bounds);
    tcase_add_loop_test(tests, settings_are_read_as_people_type_them, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, a_mistake_names_file_line_and_key, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_users_profile_replaces_the_one_of_its_name);
    tcase_add_test(tests, the_example_settings_are_the_defaults);
    tcase_add_loop_test(tests, a_garbled_profile_is_refused_with_its_line, 0, 2);
    tcase_add_test(tests, a_grid_is_cut_down_to_what_the_program_offers);
}
