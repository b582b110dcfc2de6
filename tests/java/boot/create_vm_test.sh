expect_status 42 "$NATIVE/create_vm_main"
diff - stdout <<'END' || fail 'the invocation API gave other results'
old version -3
Unrecognized option: -Xnosuch
unknown option -6
VMs 0
ignored option 0
VMs 1
second VM -5
exit hook 42
END
