// Code for traces that tests write. It is never run.
.macro function name
  .text
  .protected \name
  .globl \name
  .type \name, @function
  .p2align 8
\name:
.endm

.macro end_kernel name
  .size \name, . - \name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 32
  .end_amdhsa_kernel
.endm

function looping
  s_load_dword s2, s[0:1], 0
  s_waitcnt lgkmcnt(0)
.Lagain:
  v_mov_b32 v0, 1
.if .amdgcn.gfx_generation_number >= 11
  s_delay_alu instid0(VALU_DEP_1)
.endif
  s_add_u32 s2, s2, 1
  s_cbranch_scc1 .Lagain
  s_swappc_b64 s[30:31], s[4:5]
  global_store_dword v0, v0, s[0:1]
  s_endpgm
end_kernel looping

function helper
  ds_write_b32 v0, v0
  s_setpc_b64 s[30:31]
  .size helper, . - helper

function meeting
.if .amdgcn.gfx_generation_number >= 12
  s_barrier_signal -1
  s_barrier_wait -1
.else
  s_barrier
.endif
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v0, 2
  s_mov_b32 s0, 2
  s_endpgm
end_kernel meeting

.irp name, first_twin, second_twin
function \name
  v_mov_b32 v0, 3
  s_endpgm
end_kernel \name
.endr
