# shellcheck shell=bash
expect_status 0 "$NATIVE/invocation_main" "-Djava.class.path=$CLASSES"
diff - stdout <<END || fail "unexpected output"
main in main, daemon false
visitor in main, daemon false
Thread-0 in main, daemon true
last thread ended
hook ran
destroyed
END
expect_line stderr '^Exception in thread "visitor" java.lang.IllegalStateException: left pending'
