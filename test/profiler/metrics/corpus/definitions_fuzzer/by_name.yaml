A:
  architectures:
    gfx942/gfx950: {expression: B-1}
B:
  architectures:
    gfx942: {block: GRBM, event: 0x2}
