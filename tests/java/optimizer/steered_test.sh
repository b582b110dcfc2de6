# shellcheck shell=bash
# modes: hot
# An element that says where a copy starts is hidden from GCC, which could otherwise load it again after its check.
expect_status 0 java -XX:DumpCodeCache=dump optimizer.Steered
expect_line stdout '^3000$'
hiding='asm inline \("" : "=r" \((t[0-9]+)\) : "0" \(\1\)'
cat dump/*Steered.copy.txt >steering
cat dump/*Steered.read.txt >plain
expect_line steering "$hiding.*Steered.copy@3 "
expect_no_line plain "$hiding"
