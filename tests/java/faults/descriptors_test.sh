# shellcheck shell=bash
# A program that has run out of descriptors can still load the JDK's classes and use the intrinsics' libraries.
ulimit -n 64
for row in class:7 number:9543 digest:-121 checksum:2260796998; do
    LC_ALL=C expect_status 0 java faults.NoDescriptors "${row%:*}"
    expect_line stdout 'Too many open files'
    expect_line stdout "^${row#*:}\$"
done
