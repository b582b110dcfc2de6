# A benchmark that fails is named beside the means, and does not take the other cases' figures with it.
mkdir build broken
ln -s "$JAVA_HOME" build/jdk
ln -s /bin/false broken/unzip
DEWAR_BUILD=$PWD/build PATH=$PWD/broken:$PATH expect_status 1 "$HERE/../../../bench/run" javac-module hello
expect_line stdout '^\| hello +\| +[0-9.]+ \|'
expect_line stdout 'Left out of these figures \(failed: could not be prepared\).*javac-module'
expect_line stderr '^No figures for: javac-module$'
