#include "tests/unit/unit.h"

#include "runtime/base/cgroup.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int enter_empty_folder(void **folder)
{
    *folder = mkdtemp(checked_format("/tmp/dewar-cgroup.XXXXXX"));
    return chdir(*folder);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type, UNUSED struct FTW *walk)
{
    return remove(path);
}

static int remove_folder(void **folder) { return nftw(*folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static void write_file(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        AUTO_FREE char *parent = strndup(path, slash - path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "we");
    fputs(text, file);
    fclose(file);
}

static void expect_limits(uint64_t memory_bytes, unsigned processors)
{
    struct cgroup_limits limits = cgroup_read_limits("membership", ".");
    assert_int_equal(limits.memory_bytes, memory_bytes);
    assert_int_equal(limits.processors, processors);
}

static void version_2_takes_the_tightest_ancestor(UNUSED void **state)
{
    expect_limits(UINT64_MAX, UINT_MAX);
    write_file("membership", "0::/pod/app\n");
    write_file("pod/app/memory.max", "max\n");
    write_file("pod/app/cpu.max", "max 100000\n");
    expect_limits(UINT64_MAX, UINT_MAX);
    write_file("pod/memory.max", "536870912\n");
    write_file("pod/cpu.max", "400000 100000\n");
    write_file("pod/app/cpu.max", "150000 100000\n");
    expect_limits(512 * MB, 2);
}

static void version_1_finds_a_group_mounted_as_the_root(UNUSED void **state)
{
    write_file("membership", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n");
    write_file("memory/memory.limit_in_bytes", "268435456\n");
    write_file("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    expect_limits(256 * MB, UINT_MAX);
    write_file("cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
    expect_limits(256 * MB, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_takes_the_tightest_ancestor, enter_empty_folder, remove_folder),
        cmocka_unit_test_setup_teardown(version_1_finds_a_group_mounted_as_the_root, enter_empty_folder,
                                        remove_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
