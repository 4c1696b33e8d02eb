# aclc_llvm: Clang and LLVM as static libraries. Their own CMake packages would link the shared libLLVM, Z3 and Polly.

if(NOT EXISTS ${ACLC_TARGET_LLVM_ROOT}/lib/libclangFrontend.a)
  message(FATAL_ERROR "Clang 22's static libraries are not in ${ACLC_TARGET_LLVM_ROOT}. "
                      "Run tools/bootstrap build, or set ACLC_LLVM_ROOT.")
endif()

set(clang_libraries
  APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen Driver Edit Frontend Lex Options Parse Sema
  Serialization Support)
set(llvm_libraries
  AggressiveInstCombine Analysis AsmParser BinaryFormat BitReader BitWriter BitstreamReader CodeGen CodeGenTypes Core
  Coverage DebugInfoBTF DebugInfoCodeView DebugInfoDWARF DebugInfoDWARFLowLevel DebugInfoGSYM DebugInfoMSF DebugInfoPDB
  Demangle FrontendAtomic FrontendDirective FrontendDriver FrontendHLSL FrontendOffloading FrontendOpenMP IRReader
  InstCombine Instrumentation Linker MC MCParser Object ObjectYAML Option ProfileData Remarks SandboxIR ScalarOpts
  Support Symbolize Target TargetParser TextAPI TransformUtils Vectorize WindowsDriver ipo)
list(TRANSFORM clang_libraries REPLACE ".+" "${ACLC_TARGET_LLVM_ROOT}/lib/libclang\\0.a")
list(TRANSFORM llvm_libraries REPLACE ".+" "${ACLC_TARGET_LLVM_ROOT}/lib/libLLVM\\0.a")

add_library(aclc_llvm INTERFACE)
target_link_libraries(aclc_llvm INTERFACE aclc_llvm_headers ${clang_libraries} ${llvm_libraries} z zstd m)
# lld takes archives in any order, and is several times faster than GNU ld on these.
target_link_options(aclc_llvm INTERFACE -B${ACLC_LLVM_ROOT}/bin -fuse-ld=lld LINKER:--gc-sections
  $<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:LINKER:--strip-debug>)
