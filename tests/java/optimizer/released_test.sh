# shellcheck shell=bash
# modes: hot
# An allocation that is put off past a release fence still has a fence between its fields and the store that publishes it.
expect_status 0 java -XX:DumpCodeCache=dump optimizer.Released
expect_line stdout '^5000$'
expect_line stdout '^6$'
for method in publish publishAfterLoop; do
    sed -n '/== IR ==/,/== libgccjit ==/p' dump/*Released.$method.txt | grep -oE 'STORE (i64|ref)|FENCE' | paste -sd, >order
    expect_line order 'STORE i64,(FENCE,)+STORE ref'
done
