/* The source lines of a body's methods, where their files can be found. */
#include "jit/show/reading.h"

#include "runtime/base/containers.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>

/* A class file names its source as it likes, and must not get another file into a report that is passed around. */
static bool may_be_source(const char *file)
{
    const char *suffix = strrchr(file, '.');
    return suffix && words_include(".java .kt .scala .groovy .clj", suffix) && *file != '.' && !strstr(file, "/.");
}

static char *read_source(const char *source_path, const char *file)
{
    AUTO_FREE char *folders = checked_strdup(source_path ?: ".:src:src/main/java");
    for (char *rest = folders, *folder; may_be_source(file) && (folder = strsep(&rest, ":"));) {
        AUTO_FREE char *path = checked_format("%s/%s", folder, file);
        struct stat status;
        if (*folder && !stat(path, &status) && S_ISREG(status.st_mode))
            return text_read_file(path);
    }
    return NULL;
}

/* Starts a line early, which most often is the declaration, and takes that line's indentation off the rest. */
static void add_lines(json_t *view, uint32_t scope, const struct line_start *starts, char *text)
{
    int first = INT_MAX, last = 0;
    for (ptrdiff_t i = 0; i < arrlen(starts); i++) {
        first = starts[i].number > 0 ? MIN(first, starts[i].number - 1) : first;
        last = MAX(last, starts[i].number);
    }
    size_t margin = SIZE_MAX;
    char *line;
    for (int number = 1; number <= last && (line = strsep(&text, "\n")); number++) {
        line[strcspn(line, "\r")] = '\0';
        size_t indent = strspn(line, " \t");
        if (number < first || (number == first && !line[indent]))
            continue;
        margin = line[indent] ? MIN(margin, indent) : margin;
        AUTO_FREE char *numbered = checked_format("%4d  %s", number, line + MIN(margin, indent));
        view_add_line(view, scope, number, numbered);
    }
}

json_t *source_view(const struct reading *reading)
{
    json_t *view = json_array();
    for (uint32_t index = 0; index < arrlenu(reading->scopes); index++) {
        const struct shown_scope *scope = &reading->scopes[index];
        AUTO_FREE char *text =
            scope->file && scope->lines ? read_source(reading->specimen->source_path, scope->file) : NULL;
        if (text) {
            view_add(view, reading, NO_PLACE, "%s", scope->file);
            add_lines(view, index, scope->lines, text);
        }
    }
    return view;
}
