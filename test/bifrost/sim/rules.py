# Every rule has a kernel that breaks it. <a|b> gives two kernels: with a it must run, and with b it must be stopped by
# the named rule, at the named stage: "pack" if it cannot be encoded, "check" without a run, or "run".
# RUN: %python %s %t
#
# .flip counts a clause's bits. Its first tuple has its FAU index at 8, registers at 16, FMA at 43 and ADD at 66. The
# header starts at 83, and a one-tuple clause's first constant has its bit 4 at 136.

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
from assembly import BINARY, assemble, call  # noqa: E402

KERNEL = """.kernel test; .preload r60; .preload r61; .preload r62; .local_bytes 64; .private_bytes 16
.argument global 4 buffer int*; .argument image 0 image image2d_t; .uniform u0.w0 argument 0; .attribute 1; .attribute 1
"""
LAUNCH = ["--global", "16", "--local", "16", "zeros:int:16", "image2d:r:float:16x1:zeros:float:16"]
ADDRESS = "+MOV.i32 r1, u0.w0; +NOP;"  # leaves the buffer's address in r1
LOAD = "+LOAD.i32 r1, 0, @r2"
STORE = "+STORE.i32 r1, 0, @r60"
BARRIER = "sync: slot=7 wait=7; +BARRIER; end:; *NOP"
PAIRS = ";".join(f"*IMUL.i32 t0, {n}000, {n}500" for n in range(1, 6))

CASES = [
    (1, "check", "a:; *NOP; <|.flip 83>"),
    (1, "check", "a:; *NOP; <|.flip 5>"),
    (1, "check", "a:; *MOV.i32 r0, 100; <|.flip 128>"),
    (1, "check", f"a:; +LOAD.i32 u0.w0, r61, @r2; <|.flip {66 + 6}>"),
    (2, "check", "a:; +MOV.i32 r0, 0; <|.flip 14>"),
    (2, "pack", "a:;" + "*NOP;" * 8 + "<|*NOP>"),
    (2, "pack", f"a:; {PAIRS}; *NOP; *NOP; <*NOP|*MOV.i32 t0, 9000>"),
    (3, "check", f"a:; *MOV.i32 r0, 100; <|.flip {136 + 56}>"),
    (3, "check", f"a:; *MOV.i32 r0, 100; <|.flip {136 + 58}>"),
    (4, "check", "a:; *NOP; <|.unpadded>"),
    (4, "check", "a: flow=<end|continue prefetch>; *NOP"),
    (4, "check", f"a:; +JUMP b; <|.flip {136 + 32}>; b:; *MOV.i32 r0, 100"),
    (5, "pack", "a:; *CSEL.i32.eq t0, r60, r61, r62, <r62|r0>"),
    (6, "pack", "a:; *MOV.i32 r0, r60; +MOV.i32 <t1|r1>, r60; *FMA.f32 t0, r60, r61, r62"),
    (7, "pack", "a:; *MOV.i32 r0, r60; +MOV.i32 <t1|r1>, r60"),
    (8, "check", "a:; *MOV.i32 r0, r60; <|.flip 16>"),
    (8, "pack", "a:; *MOV.i32 r0, r60; +MOV.i32 <r1|r0>, r60; *NOP"),
    (9, "check", "a:; *MOV.i32 r0, r60; *MOV.i32 r1, <t0|r0>"),
    (10, "check", "a:; *FMA.f32 t0, r60, r61, r62; <|.flip 44>"),
    (11, "check", "a:; *MOV.i32 t0, r60; <|.flip 43>"),
    (11, "check", "a:; *IMUL.i32 t0, r60, r61; <|.flip 33>"),
    (12, "pack", "a:; *IMUL.i32 t0, u0.w0, <u0.w1|5>"),
    (12, "pack", "a:; *IMUL.i32 t0, u0.w0, 0; +MOV.i32 t1, <t|0>"),
    (13, "check", "a:; *MOV.i32 t0, <u0.w1|u1.w0>"),
    (13, "check", "a:; *MOV.i32 t0, <lane_id|fau7.w0>"),
    (14, "check", "a:; <*MOV.i32 t0, r60|>; *MOV.i32 t0, t0"),
    (14, "check", "a:; <*MOV.i32 t0, r60|*NOP>; +MOV.i32 t1, t"),
    (14, "check", "a:; *NOP <|r0:t0>"),
    (15, "check", "a:; *MOV.i32 t0, r60; +FRCP.f32 t1, r60; <|.flip 66 67>"),
    (16, "check", f"a:; *MOV.i32 t0, r60; +U16_TO_U32 t1, t.h0; <|.flip {66 + 4}>"),
    (17, "check", "a:; +CLPER.i32.subgroup8 t1, r60, 0; <|.flip 68>"),
    (18, "check", f"a: message=<load|store>; {ADDRESS} {LOAD}"),
    (18, "check", f"a:; {ADDRESS} *NOP; {STORE}; <|{STORE}>"),
    (19, "check", f"a:; {ADDRESS} +LOAD.i128 r1, 0, @<r60|r61>"),
    (19, "check", f".registers 32; a:; {ADDRESS} +LOAD.i128 r1, 0, @<r12|r13>"),
    (19, "check", f".gpu <g72|g71>; a:; {ADDRESS} +LOAD.i64 r1, 0, @r3"),
    (20, "check", f"a:; {ADDRESS} *MOV.i32 <r3|r2>, r60; {LOAD}"),
    (21, "check", f"a:; {ADDRESS} {LOAD}; *MOV.i32 t0, <r1|r2>"),
    (21, "check", f"a:; {ADDRESS} {STORE}; *MOV.i32 <r3|r60>, 0"),
    (22, "check", f"a: slot=<5|6>; {ADDRESS} {LOAD}"),
    (22, "check", "a: slot=<0|1>; *NOP"),
    (23, "check", f"a: slot=1 wait=<1|0>; {ADDRESS} {LOAD}; b:; *MOV.i32 t0, r2"),
    (23, "check", f"a: <wait=0|staging_barrier>; {ADDRESS} {LOAD}; b:; *MOV.i32 r2, 0"),
    # On a path that this launch never takes, and round a loop.
    (23, "check", f"a:; {ADDRESS} {LOAD}; b: <wait=0|>; +BRANCHZ.i32.ne r61, d; c: wait=0; *NOP; d:; *MOV.i32 t0, r2"),
    (23, "check", f"a:; {ADDRESS} b: <wait=0|>; {LOAD}; c:; +BRANCHZ.i32.ne r61, b; d:; *NOP"),
    (24, "check", f"a: <staging_barrier|>; {ADDRESS} {STORE}; b:; *MOV.i32 r60, 0"),
    (25, "run", f"a: <wait=0|>; {ADDRESS} {STORE}; b:; {LOAD}"),
    (25, "run", "a:; +LOAD.i64.tl 0, 0, @r2; b:; +STORE.i8.tl <8|7>, 0, @r60"),
    (26, "check", ".barrier; a: slot=7 <wait=7|>; +BARRIER; b:; *NOP"),
    (26, "check", ".barrier; a: slot=7 wait=7; +BARRIER; <|*NOP>; b:; *NOP"),
    (26, "check", f"<.barrier|>; {BARRIER}"),
    (26, "check", f".barrier; a: <wait=0|>; {ADDRESS} {STORE}; {BARRIER}"),
    (26, "run", f".barrier; a:; +BRANCHZ.i32.eq <1|r60>, end; {BARRIER}"),
    (26, "run", f".barrier; a:; *LSHIFT_AND.i32 t0, r60, <16|8>, 0; +NOP; +BRANCHZ.i32.ne t0, end; {BARRIER}"),
    (27, "run", "a:; *LSHIFT_AND.i32 t0, <r61|r60>, 1, 0; +LD_ATTR_TEX.v4.f32 r60, r61, t, @r0"),
    (28, "check", "a:; *SEG_ADD.wls t0, r60; <+SEG_ADD.wls t1, 0|>"),
    (28, "check", f"a:; {ADDRESS} <*ATOM_C1_RETURN.i32.ainc r1, r61|*NOP>; +ATOM_CX r1, r61, _, @r2"),
    (28, "run", f"a: wait=0; {ADDRESS} *ATOM_C1_RETURN.i32.ainc r1, r61; +ATOM_CX r1, r61, _, @r2;"
                "b:; *ATOM_POST.i32.<aadd|aor> t0, r2, r3"),
    (29, "run", "a:; +IADD.s32 t1, u0.w0, r61; +IADD.s32 t1, t1, <60|64>; +LOAD.i32 t1, 0, @r2"),
    (29, "run", "a:; +IADD.s32 t1, u0.w0, r61; +IADD.s32 t1, t1, <4|2>; +LOAD.i32 t1, 0, @r2"),
    (29, "run", f"a:; {ADDRESS} +STORE.i32 r1, <0|1>, @r60"),
    (29, "run", "a:; +STORE.i32.wls <60|64>, 0, @r60"),
    (29, "run", "a:; +LOAD.i64.tl <8|12>, 0, @r2"),
    (29, "run", "a:; +LD_ATTR_TEX.v4.f32 r60, <0|1>, 0, @r0"),
    (30, "check", "a:; <*NOP; +JUMP b|+JUMP b; *NOP>; b:; *NOP"),
    (31, "check", "a: flow=<reconverge|continue> prefetch; +BRANCHZ.i32.eq r60, c; b:; *NOP; c:; *NOP"),
    (31, "check", "a:; +BRANCHZ.i32.eq r60, c; b: flow=<reconverge|continue> prefetch; *NOP; c:; *NOP"),
    (31, "check", "a: flow=<end|continue>; +JUMP 0"),
    (32, "check", "a:; +JUMP <0|64>"),
    (32, "check", f"a:; +JUMP b; <|.flip {136 + 28}>; b:; *NOP"),
    (33, "check", "a: flow=continue <prefetch|>; *NOP; b:; *NOP"),
    (34, "check", f"a: flow=continue prefetch next=<load|store>; {ADDRESS} b:; {LOAD}"),
    (35, "check", "a: flush=<2|1>; *NOP"),
    (35, "check", "a: <|suppress_nan>; *NOP"),
    (36, "check", ".registers 32; a:; *MOV.i32 <r15|r16>, 0"),
    (36, "run", "a:; +LOAD.i32.wls <r61|r59>, 0, @r2"),
    (36, "run", "a:; *MOV.i32 t0, <r60|r0>; +BRANCHZ.i32.eq t, b; b:; *NOP"),
    (36, "run", "a:; +IADD.s32 r2, r60, <r61|r0>; +STORE.i32.wls 0, 0, @r2"),
    # An undefined half, or an undefined value that is not chosen, does no harm.
    (36, "run", "a:; *MKVEC.v2i16 t0, r60.h0, r0.h0; *U16_TO_U32 t0, t0.<h0|h1>; +BRANCHZ.i32.eq t, b; b:; *NOP"),
    (36, "run", "a:; +MUX.i32 t1, r61, r0, <0|1>; +LOAD.i32.wls t1, 0, @r2"),
    # A register that only some lanes have written.
    (36, "run", "a:; +BRANCHZ.i32.eq <1|r60>, c; b:; *MOV.i32 r0, 0; c:; +LOAD.i32.wls r0, 0, @r2"),
    (37, "check", ".gpu <g72|g71>; a:; +FRCP.f32 t1, r60"),
    (37, "check", ".gpu <g31|g52>; a:; +CLPER_OLD.i32 t1, r60, 0"),
    (38, "pack", "a:; <*|+>FADD.v2f16.clamp_0_1 t0, r60, r61"),
    (38, "pack", "a:; *FADD.v2f16 t0, r60.abs, <r61|r60>.abs"),
]


def outcome(template, side):
    """Returns the stage that stops the kernel, and its message."""
    source = KERNEL + re.sub(r"<(.*?)\|(.*?)>", lambda match: match[side], template)
    if error := assemble(source):
        return "pack", error
    run_error = call("aclrun", BINARY, *LAUNCH)
    if error := call("aclbi-dis", "--check", BINARY):
        assert error == run_error, (source, error, run_error)
        return "check", error
    return "run", run_error


failures = []
for rule, stage, template in CASES:
    if (good := outcome(template, 1))[1]:
        failures.append(f"the good form of {template} fails: {good}")
    if (bad := outcome(template, 2))[0] != stage or f" H{rule}: " not in bad[1]:
        failures.append(f"the bad form of {template} should break H{rule} at {stage}, but gives {bad}")
assert not failures, "\n".join(failures)

every_rule = set(range(1, 39))
documented = re.findall(r"^\| H(\d+) ", (Path(__file__).parents[3] / "docs" / "simulator.md").read_text(), re.M)
assert {rule for rule, _, _ in CASES} == every_rule == set(map(int, documented))
