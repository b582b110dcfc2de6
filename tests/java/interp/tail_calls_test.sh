# An operation that returned, or called the next, would use up the C stack as the program ran.
objdump -d --no-show-raw-insn "$JAVA_HOME/lib/server/libjvm.so" |
    awk '/^[0-9a-f]+ <.*>:$/ { name = $2; next } name ~ /^<(handler_[A-Z]|transfer_(call|counted|missed|slow|un))/ { print name, $0 }' >operations

(($(cut -d' ' -f1 operations | sort -u | wc -l) > 200)) || fail "the operations were not found"
# Only what ends a frame may return.
grep -Ev '^<(handler_RETURN|transfer_unwind|transfer_counted)' operations >others
expect_no_line others '\sret'
grep -E '^<(handler_RETURN|transfer_unwind|transfer_counted)' operations >endings
expect_no_line endings '\scall +\*'
expect_no_line operations '\scall .*<(handler_[A-Z]|transfer_)'
