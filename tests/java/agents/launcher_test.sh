# A jar may start its own agent, with no option on the command line.
expect_status 0 java -jar "$JARS/Launched.jar"
expect_line stdout '^retransformed$'
