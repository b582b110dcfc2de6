# shellcheck shell=bash
# Without AVX2, code is compiled for x86-64-v2: it gives the same results, and has no instruction of a later level.
# modes: hot
export GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2
# shellcheck source=tests/java/differential/programs_test.sh
FIRST_SEED=${FIRST_SEED:-1} source "$HERE/programs_test.sh"

"$JAVA_HOME/bin/dewar" dump Main >bodies
expect_line bodies '\<movups\>'
expect_no_line bodies '%ymm|\<(v[a-z0-9]+ .*%xmm|s[ah][rl]x|rorx|mulx|andn|blsr|blsi|bzhi|lzcnt|movbe)'
