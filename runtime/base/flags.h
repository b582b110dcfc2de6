/* runtime/base/flags.h: the -XX options. They are set before any other room starts; read them as flags.Name.
 * A size of 0 means "choose one", and the room that chooses writes its choice back. */
#pragma once

#include "runtime/base/base.h"

typedef bool flag_bool;
typedef int64_t flag_int;
typedef uint64_t flag_size;
typedef double flag_double;
typedef const char *flag_string;

/* clang-format off */
/*    type    name, default, meaning */
#define VM_FLAGS(X) \
    X(size,   MaxHeapSize, 0, "Largest heap (-Xmx)") \
    X(size,   InitialHeapSize, 0, "Starting heap (-Xms)") \
    X(size,   NewSize, 0, "Starting young generation (-Xmn)") \
    X(size,   MaxNewSize, 0, "Largest young generation (-Xmn)") \
    X(double, MaxRAMPercentage, 25, "Default largest heap, as a share of memory") \
    X(double, MinRAMPercentage, 50, "The same, on a machine with very little") \
    X(double, InitialRAMPercentage, 0, "Default starting heap, as a share of memory") \
    X(int,    NewRatio, 2, "Old generation's size over the young one's") \
    X(int,    SurvivorRatio, 8, "Eden's size over one survivor space's") \
    X(int,    TargetSurvivorRatio, 50, "Percentage of a survivor space to fill before promoting early") \
    X(int,    MaxTenuringThreshold, 15, "Young collections that an object survives before promotion, at most") \
    X(size,   PretenureSizeThreshold, 0, "Objects this large go straight to the old generation") \
    X(int,    ParallelGCThreads, 0, "Threads that collect") \
    X(bool,   UseTLAB, true, "Allocate from thread-local buffers") \
    X(size,   TLABSize, 0, "Starting size of a thread's buffer") \
    X(int,    TLABRefillWasteFraction, 64, "A buffer is retired with at most one part in this many unused") \
    X(bool,   UseTransparentHugePages, true, "Ask for huge pages for all but the front of each space") \
    X(bool,   AlwaysPreTouch, false, "Touch the starting heap at once") \
    X(int,    SoftRefLRUPolicyMSPerMB, 1000, "Milliseconds that an unused soft reference lasts for each free megabyte") \
    X(bool,   UseGCOverheadLimit, true, "Throw OutOfMemoryError rather than do little but collect") \
    X(bool,   DisableExplicitGC, false, "Ignore System.gc()") \
    X(int,    IdleCollectionMillis, 10000, "How long a grown heap is idle before it is collected and shrunk. A small, busy one waits six times as long; 0 is never") \
    X(bool,   PrintGC, false, "Log each collection (-verbose:gc)") \
    X(bool,   PrintGCDetails, false, "Log each collection with its spaces") \
    X(int,    StressGC, 0, "Collect at every Nth point where a collection may happen") \
    X(bool,   VerifyHeap, false, "Check the heap before and after each collection") \
    X(bool,   ExitOnOutOfMemoryError, false, "Exit with status 3 at the first OutOfMemoryError") \
    X(bool,   CrashOnOutOfMemoryError, false, "Abort at the first OutOfMemoryError") \
    X(string, OnOutOfMemoryError, NULL, "Shell command to run at the first OutOfMemoryError") \
    \
    X(size,   MetaspaceSize, 21 * MB, "Metaspace use that first triggers a full collection") \
    X(size,   MaxMetaspaceSize, UINT64_MAX, "Largest metaspace") \
    X(size,   MaxDirectMemorySize, 0, "Most memory in direct buffers") \
    X(size,   StringTableSize, 4096, "Starting capacity of the table of interned strings") \
    X(bool,   CompactStrings, true, "Latin-1 strings take one byte a character") \
    X(int,    AutoBoxCacheMax, 128, "Largest Integer that is cached") \
    \
    X(int,    ThreadStackSize, 1024, "A thread's stack in KB (-Xss)") \
    X(int,    ActiveProcessorCount, -1, "Processors to assume") \
    X(size,   MaxRAM, 0, "Memory to assume") \
    X(bool,   UseContainerSupport, true, "Follow the cgroup's limits on memory and processors") \
    X(bool,   ReduceSignalUsage, false, "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone (-Xrs)") \
    \
    X(bool,   BytecodeVerificationRemote, true, "Verify the classes of every loader but boot") \
    X(bool,   BytecodeVerificationLocal, false, "Verify boot classes") \
    X(bool,   RelaxAccessControlCheck, false, "Skip access checks between class-path classes before version 52") \
    X(bool,   CheckJNICalls, false, "Check the use of JNI (-Xcheck:jni)") \
    X(bool,   AllowRedefinitionToAddDeleteMethods, false, "Let agents add and delete private static and private final methods") \
    X(bool,   EnablePreview, false, "Accept class files with preview features (--enable-preview)") \
    X(bool,   LinkCallSitesDirectly, true, "Link lambdas, concatenations and records' methods without their bootstrap methods") \
    X(bool,   TraceClassLoading, false, "Log each class as it loads (-verbose:class)") \
    X(bool,   ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException") \
    X(bool,   ShowHiddenFrames, false, "Keep the frames of lambdas and method handles in stack traces") \
    X(int,    MaxJavaStackTraceDepth, 1024, "Frames kept in a stack trace; 0 keeps all") \
    \
    X(bool,   UseCompiler, true, "Compile hot methods (-Xint turns this off)") \
    X(bool,   BackgroundCompilation, true, "Keep running while a method compiles (-Xbatch waits for each)") \
    X(bool,   TieredCompilation, true, "Give a method a quickly compiled body before the best one") \
    X(bool,   KeepOutgrownCode, true, "Run a body until its successor arrives; without this, -Xbatch waits for that too") \
    X(bool,   FinishCompilation, false, "Wait at exit until queued methods are compiled") \
    X(int,    CompileThreshold, 2000, "Calls and loop iterations that make a method hot") \
    X(int,    StitchThreshold, 300, "Calls and loop iterations after which a method is stitched; 0 never stitches") \
    X(string, TraceFrames, NULL, "Print each bytecode of this method (Class.name) with its locals and operands") \
    X(size,   ReservedCodeCacheSize, 240 * MB, "Budget of the code cache") \
    X(bool,   UsePersistentCache, true, "Keep compiled code and profiles between runs") \
    X(bool,   UseShippedCode, true, "Use the compiled JDK methods that the build made") \
    X(bool,   TrainShippedCode, false, "For the build: at exit, compile the hot JDK methods for any program") \
    X(string, CacheDirectory, NULL, "Where they are kept, if not in $XDG_CACHE_HOME/dewar") \
    X(size,   MaxCacheSize, GB, "Largest cache; the programs that ran longest ago go first") \
    X(int,    LingerSeconds, 120, "Longest that the compiler runs on after exit; 0 ends it with the VM") \
    X(int,    StressExits, 0, "Leave compiled code at one in N of the checks that pass") \
    X(int,    StressInvalidation, 0, "Invalidate every Nth compiled body that a collection finds running") \
    X(bool,   PrintCompilation, false, "Log each compiled method") \
    X(bool,   DumpPerfMapAtExit, false, "Name compiled methods for perf, in /tmp/perf-PID.map") \
    X(string, CompileCommand, NULL, "exclude, compileonly or dontinline, then a comma and a method; may be repeated") \
    X(string, ExplainCompilation, NULL, "At exit, say why methods with this in their names are or are not compiled") \
    X(string, DumpCodeCache, NULL, "Folder that receives a dump of the code cache at exit") \
    X(string, DumpCodeCacheFilter, NULL, "Only methods with this in their names go into that dump") \
    X(string, SourcePath, NULL, "Folders in which dumps and reports look for source files, separated by colons") \
    \
    X(bool,   UsePerfData, true, "Publish the counters that jps and jstat read") \
    X(bool,   PerfDisableSharedMem, false, "Keep those counters out of the file system") \
    X(bool,   DisableAttachMechanism, false, "Refuse jcmd, jstack, jmap, jinfo and agents that attach") \
    X(bool,   StartAttachListener, false, "Listen for those tools from the start, not from their first signal") \
    X(bool,   HeapDumpOnOutOfMemoryError, false, "Write an HPROF file at the first OutOfMemoryError") \
    X(string, HeapDumpPath, NULL, "The file, or the folder, for that dump") \
    X(int,    HeapDumpGzipLevel, 0, "Compress that dump at this level, from 1 to 9") \
    X(string, HtmlReport, NULL, "File that receives a report of the run: profile, code cache, memory and threads") \
    X(bool,   CreateCoredumpOnCrash, true, "Abort after a crash, for a core file; otherwise exit with status 1") \
    X(string, ErrorFile, NULL, "Where a crash report goes instead of hs_err_pid%p.log") \
    X(string, OnError, NULL, "Shell command to run after a crash") \
    \
    X(bool,   PrintCommandLineFlags, false, "Print the flags that differ from their defaults at start-up") \
    X(bool,   UseSnapshot, true, "Start from the booted VM that the build saved") \
    X(string, SaveSnapshot, NULL, "For the build: save this stage of start-up (core, bare or modules) and exit") \
    X(bool,   IgnoreUnrecognizedVMOptions, false, "Accept unknown options") \
    X(bool,   PrintFlagsFinal, false, "Print every flag at start-up")
/* clang-format on */

struct flags {
#define AS_MEMBER(type, name, ...) flag_##type name;
    VM_FLAGS(AS_MEMBER)
#undef AS_MEMBER
};

extern struct flags flags;
