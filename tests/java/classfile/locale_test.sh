# shellcheck shell=bash
# libjava gives the process the user's locale, and in this one the small form of I is not i.
localedef -i tr_TR -f ISO-8859-9 "$PWD/tr_TR"
expect_status 1 env LOCPATH="$PWD" LC_ALL=tr_TR "$JAVA_HOME/bin/java" -cp "$CLASSES" -XshowSettings:properties \
    --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED classfile.WrongReturn
expect_line stderr 'user.language = tr'
expect_line stderr '@1: ireturn'
