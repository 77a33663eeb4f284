/* vsel-extract TRIPLE ENTRY FILE...: prints the features of a preprocessed program, as
 * c/features.h says. libclang is large and can crash, so it stays out of the daemon. */
#include "c/extract/feature_counts.h"
#include "c/extract/tree_reader.h"
#include "c/extract/uses.h"

#include <stdio.h>
#include <unistd.h>

#define LARGEST_VALUE 1e20

enum { TARGET_ARGUMENT = 1, ENTRY_ARGUMENT, FIRST_FILE };

static bool print_first_error(CXTranslationUnit unit)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        CXString file;
        unsigned line;
        clang_getPresumedLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, NULL);
        printf(C_EXTRACT_FAULT "%s:%u: %s\n", clang_getCString(file), line,
               clang_getCString(clang_getDiagnosticSpelling(diagnostic)));
        return true;
    }
    return false;
}

static int extract(int argc, char **argv)
{
    /* Verifiers take what older compilers took, such as calls of undeclared functions. */
    const char *const flags[] = {"-target",         argv[TARGET_ARGUMENT],    "-std=gnu17",
                                 "-Wno-everything", "-fbracket-depth=100000", "-ferror-limit=1"};
    CXIndex index = clang_createIndex(0, 0);
    struct tree tree;
    tree_init(&tree);
    struct uses uses;
    uses_init(&uses, argv[ENTRY_ARGUMENT]);
    for (int i = FIRST_FILE; i < argc; i++) {
        CXTranslationUnit unit = clang_parseTranslationUnit(
            index, argv[i], flags, G_N_ELEMENTS(flags), NULL, 0, CXTranslationUnit_None);
        if (!unit) {
            puts("libclang failed");
            return EXIT_FAILURE;
        }
        if (print_first_error(unit))
            return EXIT_SUCCESS;
        tree_add_unit(&tree, unit);
        uses_add_unit(&uses, unit);
        if (i + 1 < argc)
            clang_disposeTranslationUnit(unit);
    }
    if (!count_features(&tree, argv[ENTRY_ARGUMENT])) {
        printf(C_EXTRACT_NO_ENTRY "the program has no function %s with a body; --function names "
                                  "another entry point, and --link joins several files\n",
               argv[ENTRY_ARGUMENT]);
        return EXIT_SUCCESS;
    }
    for (size_t f = 0; f < C_PROGRAM_FEATURE_COUNT; f++)
        printf("%.9g\n", MIN(tree.features[f], LARGEST_VALUE));
    uses_print(&uses);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc <= FIRST_FILE) {
        fputs("vsel-extract: only vseld runs this program\n", stderr);
        return EXIT_FAILURE;
    }
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE); /* a thread of its own would have a small stack */
    int status = extract(argc, argv);
    /* Freeing the syntax tree and unloading LLVM would take a good part of the time. */
    _exit(fflush(stdout) == 0 ? status : EXIT_FAILURE);
}
