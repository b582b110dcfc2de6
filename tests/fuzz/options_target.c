/* The input is a command line's options, one a line. Every file that they name holds the same text.
 * The VM parses its options once and keeps what that allocates, so tests/fuzz/run restarts this target now and then. */
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/text.h"
#include "runtime/boot/options.h"
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>

REPLACE(text_read_file);
REPLACE(fopen);
REPLACE(rename);
REPLACE(exit);

static struct input current;
static jmp_buf on_exit_called;
static bool parsing;
/* The text names itself, so without a bound the options would number the cube of its lines. */
enum { MAX_FILES = 4 };
static int files_read;

char *instead_of_text_read_file(UNUSED const char *path)
{
    return files_read++ < MAX_FILES ? input_text(current) : NULL;
}

/* The VM opens its files close-on-exec. libFuzzer does not, and must be able to write a finding. */
FILE *instead_of_fopen(const char *path, const char *mode) { return strchr(mode, 'e') ? NULL : real_fopen(path, mode); }

int instead_of_rename(const char *from, const char *to) { return parsing ? -1 : real_rename(from, to); }

void instead_of_exit(int status)
{
    if (parsing)
        longjmp(on_exit_called, 1);
    real_exit(status);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static struct flags defaults;
    static JavaVMOption *lines;
    if (!defaults.ThreadStackSize)
        defaults = flags;
    flags = defaults;
    current = (struct input){bytes, size_bytes};
    char *text = input_text(current);
    arrfree(lines);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        arrput(lines, (JavaVMOption){line});
    files_read = 0;
    parsing = true;
    if (!setjmp(on_exit_called) && options_parse(&(JavaVMInitArgs){JNI_VERSION_10, (jint)arrlen(lines), lines, false}))
        free(options_joined());
    parsing = false;
    free(text);
    return 0;
}
