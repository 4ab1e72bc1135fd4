repo:
  namespace: aqlprof
  api: v2.0
