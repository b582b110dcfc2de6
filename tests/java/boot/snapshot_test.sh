# A launch from a snapshot is the launch that a full boot gives, and takes the stage that it should.
# modes: default int

# same STAGE OPTIONS...
same() {
    expect_status 0 java -XX:-UseSnapshot "${@:2}" boot.Launch
    cat stdout stderr >booted
    expect_status 0 java -Xlog:cds:file=cds.log::filecount=0 "${@:2}" boot.Launch
    cat stdout stderr | diff booted - || fail "the snapshot changes the launch with: ${*:2}"
    local stage
    stage=$(sed -n 's|.*Mapped .*/\([a-z]*\)-[a-z]*\.snapshot$|\1|p' cds.log)
    [[ ${stage:-none} == "$1" ]] || fail "stage ${stage:-none}, not $1, with: ${*:2}"
}

same modules
LC_ALL=C same modules -Dplain=1 -Djava.awt.headless=true -ea -ea:boot... -XX:ActiveProcessorCount=3
same modules -Duser.language=tr -Duser.country=TR -Dfile.encoding=ISO-8859-1 -Djava.io.tmpdir=/nowhere -Duser.home=/h
same modules -Dfile.encoding=Shift_JIS
same modules --add-opens java.base/java.lang=ALL-UNNAMED --add-exports no.such/p=ALL-UNNAMED --add-modules java.sql
echo 'grant { permission java.util.PropertyPermission "*", "read"; };' >reads.policy
same modules -Djava.security.manager -Djava.security.policy=reads.policy
mkdir elsewhere
cd elsewhere || fail "no folder"
same modules
same bare "-javaagent:$JARS/Renamer.jar"
same none "-javaagent:$JARS/Renamer.jar" --limit-modules java.management
same core --limit-modules java.management
same core -Djdk.internal.lambda.disableEagerInitialization=true
same core -Xbootclasspath/a:.
same none -XX:AutoBoxCacheMax=600
same none -ea:java.lang...
same none -esa
