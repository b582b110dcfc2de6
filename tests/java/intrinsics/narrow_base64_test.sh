# shellcheck shell=bash
# Without AVX-512, the narrow steps take long inputs too.
export GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512BW
expect_status 0 java intrinsics.Base64Test
