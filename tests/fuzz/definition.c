/* The same bytes as a property file, a task definition and compile commands. */
#include "base/property.h"
#include "client/ctl/c/compile_commands.h"
#include "client/ctl/c/task_file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    struct error error;
    struct specification specification;
    specification_parse("f", text->str, &specification, &error);
    specification_done(&specification);

    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    task_file_parse("f", text, &(struct task_file){0}, memory, &error);

    g_autoptr(GHashTable) commands = NULL;
    struct compile_command command = {0};
    if (compile_commands_parse("f", text, &commands, &error) == 0)
        compile_commands_find(commands, "/none/a.c", &command, &error);
    compile_command_done(&command);
    return 0;
}
