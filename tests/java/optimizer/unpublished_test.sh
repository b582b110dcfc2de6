# shellcheck shell=bash
# modes: hot
# A volatile store needs its fence only once another thread could see the object.
expect_status 0 java -XX:DumpCodeCache=dump optimizer.Unpublished
expect_line stdout '^1998000$'
for method in intoNew intoClone afterPublishing afterLinking; do
    cat dump/*Unpublished."$method".txt >"$method"
done
expect_no_line intoNew 'lock add'
expect_no_line intoClone 'lock add'
expect_line afterPublishing 'lock add'
expect_line afterLinking 'lock add'
