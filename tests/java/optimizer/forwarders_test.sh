# shellcheck shell=bash
# modes: hot
# A heavy method is called and not copied. One that only forwards to it is copied, though its own body came out heavy.
expect_status 0 java -XX:DumpCodeCache=dump -XX:CompileCommand=exclude,optimizer.Forwarders::main optimizer.Forwarders
expect_line dump/*Forwarders.forward.txt 'Forwarders.heavy .* inlined$'
expect_line dump/*Forwarders.caller.txt 'Forwarders.forward .* inlined$'
expect_line dump/*Forwarders.caller.txt 'Forwarders.heavy .* not inlined: it does so much'
