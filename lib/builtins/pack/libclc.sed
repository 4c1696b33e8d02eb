# Makes a SPIR module of functions from libclc's NVPTX build, whose arithmetic has nothing particular to that target.
s/^target triple = .*/target triple = "spir"/
s/^target datalayout = .*/target datalayout = "e-p:32:32-i64:64"/
s/ "target-features"="[^"]*"//
s/addrspace(4)/addrspace(2)/g
s/@llvm\.\(min\|max\)imumnum\./@llvm.\1num./
/^![a-z]/d
