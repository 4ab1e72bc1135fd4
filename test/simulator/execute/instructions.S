// Encodings and modifiers that compilers seldom emit, or that no host can be compared with. The kernel
// `instructions` stops at the first value that is not as the ISA guides say. Its argument is 64 words.
#define GENERATION .amdgcn.gfx_generation_number
#if defined(__gfx90a__) || defined(__gfx942__)
#define ONE_REGISTER_FILE 1
#endif

.macro expect_scalar register, value
  s_cmp_eq_u32 \register, \value
  s_cbranch_scc1 .Lheld\@
  s_trap 2
.Lheld\@:
.endm

.macro expect register, lane, value
  v_readlane_b32 s20, \register, \lane
  expect_scalar s20, \value
.endm

// v0 holds each lane's number, and v1 to v3 start as given.
.macro given first, second=0, third=0
  v_mov_b32 v1, \first
  v_mov_b32 v2, \second
  v_mov_b32 v3, \third
.endm

.macro kernel name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size 1024
    .amdhsa_next_free_vgpr 32
    .amdhsa_next_free_sgpr 32
    .amdhsa_float_denorm_mode_32 3
#ifdef ONE_REGISTER_FILE
    .amdhsa_accum_offset 16
#endif
  .end_amdhsa_kernel
  .text
  .p2align 8
  .globl \name
  .protected \name
  .type \name, @function
\name:
.endm

kernel wrong
  expect v0, 5, 6
  s_endpgm

kernel instructions
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)

// Scalar carries and fields
  s_add_u32 s2, -1, 2
  s_addc_u32 s3, 5, 0
  expect_scalar s3, 6
  s_movk_i32 s2, 0x8f00
  expect_scalar s2, 0xffff8f00
  s_bfe_i32 s3, s2, 0x80008
  expect_scalar s3, 0xffffff8f
  s_mov_b32 s2, 0x101
  s_mov_b32 s3, 0
  s_wqm_b64 s[2:3], s[2:3]
  expect_scalar s2, 0xf0f
  s_mov_b32 m0, 1
  s_movrels_b32 s4, s1
  expect_scalar s4, 0xf0f

// Inactive lanes keep their values
  given 7
  s_mov_b64 s[2:3], exec
  s_mov_b64 exec, 6
  v_mov_b32 v1, 9
  v_readfirstlane_b32 s4, v0
  s_mov_b64 exec, s[2:3]
  expect_scalar s4, 1
  expect v1, 0, 7
  expect v1, 2, 9

// Modifiers of reals
  given -2.0, 0.5
  v_add_f32_e64 v3, |v1|, -v2 mul:2
  expect v3, 0, 0x40400000
  v_add_f32_e64 v3, |v1|, v2 clamp
  expect v3, 0, 1.0
  given 0x7fc00000, 0x80000000
  v_max_f32 v3, v1, v2
  expect v3, 0, 0x80000000

// The mode's denormals and rounding
  given 1, 1.0, 0x33000000
  v_mul_f32 v4, v1, v2
  expect v4, 0, 1
  s_setreg_imm32_b32 hwreg(1, 0, 6), 1
  v_mul_f32 v4, v1, v2
  expect v4, 0, 0
  v_add_f32 v4, v2, v3
  expect v4, 0, 0x3f800001
  s_setreg_imm32_b32 hwreg(1, 0, 6), 0x30

// Packed halves
  given 0x40003c00, 0x44004200
  v_pk_add_f16 v3, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]
  expect v3, 0, 0x42004500
  given 0xffff0001, 0x00020003
  v_pk_add_u16 v3, v1, v2 clamp
  expect v3, 0, 0xffff0004

// Bytes
  given 0x84838281, 0x04030201, 0x0c0b0400
  v_perm_b32 v4, v1, v2, v3
  expect v4, 0, 0x00ff8101
  given 0x00000102, 0x04030201, 0x05
  v_mov_b32 v8, 100
  v_mov_b32 v11, 300
  v_mqsad_u32_u8 v[12:15], v[2:3], v1, v[8:11]
  expect v12, 0, 102
  expect v15, 0, 306

// Lanes that read other lanes
  given 99, 99, 99
  v_mov_b32_dpp v1, v0 row_shr:3 row_mask:0xf bank_mask:0xf
  expect v1, 18, 99
  expect v1, 19, 16
  v_mov_b32_dpp v2, v0 row_shl:1 row_mask:0x2 bank_mask:0xf bound_ctrl:1
  expect v2, 3, 99
  expect v2, 30, 31
  expect v2, 31, 0
  v_or_b32_dpp v3, v0, v3 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0x2
  expect v3, 4, 103
  expect v3, 8, 99
  ds_swizzle_b32 v1, v0 offset:swizzle(SWAP, 4)
  s_waitcnt lgkmcnt(0)
  expect v1, 9, 13
  v_lshlrev_b32 v2, 2, v0
  ds_bpermute_b32 v1, v2, v0 offset:8
  ds_permute_b32 v3, v2, v0 offset:8
  s_waitcnt lgkmcnt(0)
  expect v1, 5, 7
  expect v3, 5, 3

// LDS
  v_lshlrev_b32 v4, 2, v0
  given 0x8000ff01, 5, 6
  ds_write2st64_b32 v4, v0, v1 offset1:1
  ds_read_i8 v5, v4 offset:257
  ds_read_u16_d16_hi v2, v4 offset:258
.if GENERATION <= 10
  ds_cmpst_rtn_b32 v3, v4, v0, v1
.else
  ds_cmpstore_rtn_b32 v3, v4, v1, v0
.endif
  ds_read_b32 v6, v4
  s_waitcnt lgkmcnt(0)
  expect v5, 3, -1
  expect v2, 3, 0x80000005
  expect v3, 3, 3
  expect v6, 3, 0x8000ff01

// A buffer of 40 bytes: what lies past it reads 0, and is not written
  s_mov_b32 s10, 40
  s_mov_b32 s11, 0x30027fac
  s_mov_b32 s12, 0
  given 77, 77
  buffer_store_dword v0, v4, s[8:11], s12 offen
  buffer_load_dwordx2 v[2:3], v4, s[8:11], s12 offen
  global_load_dword v1, v4, s[8:9]
  s_waitcnt vmcnt(0)
  expect v3, 8, 9
  expect v2, 9, 9
  expect v3, 9, 0
  expect v2, 10, 0
  expect v1, 10, 0xeeeeeeee

.if GENERATION <= 10
// Sub-dword addressing
  given 0x1234f678, 2, 0xaaaaaaaa
  v_mul_i32_i24_sdwa v3, sext(v1), v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:DWORD
  expect v3, 0, 0xffecaaaa
  v_mov_b32_sdwa v3, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1
  expect v3, 0, 0xfffff600
.endif

.if GENERATION == 9
  given 99, 99
  v_mov_b32_dpp v1, v0 row_bcast:31 row_mask:0xc bank_mask:0xf
  expect v1, 31, 99
  expect v1, 50, 31
  v_mov_b32_dpp v2, v0 wave_shr:1 row_mask:0xf bank_mask:0xf
  expect v2, 32, 31
  given 1, 2, 3
  s_mov_b32 s2, 2
  s_set_gpr_idx_on s2, gpr_idx(SRC0)
  v_mov_b32 v4, v1
  s_set_gpr_idx_off
  expect v4, 0, 3
.else
  v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]
  expect v1, 9, 14
  s_mov_b32 s2, 0x01234567
  v_permlanex16_b32 v1, v0, s2, s2
  expect v1, 1, 22
  given 1, 2, 3
  s_mov_b32 m0, 2
  v_movrels_b32 v4, v1
  expect v4, 0, 3
.endif

#ifdef ONE_REGISTER_FILE
  given 0, 1.0, 2.0
  v_pk_mul_f32 v[4:5], v[2:3], v[2:3] op_sel:[1,0] op_sel_hi:[1,1]
  v_accvgpr_write_b32 a3, v5
  v_accvgpr_read_b32 v1, a3
  expect v4, 0, 2.0
  expect v1, 0, 4.0
#endif

.if GENERATION >= 11
// Both halves of a dual issue read before either writes
  given 1, 2
  v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1
  expect v1, 0, 2
  expect v2, 0, 1
.endif

  s_endpgm
