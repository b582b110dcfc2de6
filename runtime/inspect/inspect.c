#include "runtime/inspect/inspect.h"

#include "gc/statistics.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/inspect/attach.h"
#include "runtime/inspect/commands.h"
#include "runtime/inspect/heap_dump.h"
#include "runtime/inspect/html_report.h"
#include "runtime/inspect/perf_data.h"
#include "runtime/inspect/perf_file.h"
#include "runtime/inspect/sampler.h"
#include "runtime/inspect/thread_dump.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/model/safepoint.h"

void inspect_start(struct thread *self)
{
    commands_init();
    out_of_memory_dump_heap = heap_dump_on_exhaustion;
    attach_init(self);
    perf_data_start();
    if (flags.HtmlReport)
        sampler_start();
}

void inspect_on_quit(struct thread *self)
{
    if (attach_answer_signal(self))
        return;
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    thread_dump_print(self, false, out);
    fputs("Heap\n", out);
    heap_print(out);
    AUTO_FREE char *dump = text_stream_close(&text);
    thread_enter_safe(self);
    puts(dump);
    fflush(stdout);
    thread_leave_safe(self);
}

void inspect_stop(struct thread *self)
{
    AUTO_FREE char *report = flags.HtmlReport ? os_expand_pattern(flags.HtmlReport) : NULL;
    if (report && !html_report_write(self, report))
        warning("cannot write the report %s: %m", report);
    attach_stop();
    perf_file_remove();
}
