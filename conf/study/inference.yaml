title: Inference time against the number of points
variants:
  AB-UPT: [model=abupt]
decode: [200000, 3000000, 9000000, 48000000]
published:  # tables 6 and 11, in seconds on an H100
  shift_suv:
    AB-UPT, 3,000,000 points: [2.1]
    AB-UPT, 48,000,000 points: [33.6]
  shift_wing_m085:
    AB-UPT, 200,000 points: [0.6]
    AB-UPT, 3,000,000 points: [8.4]
    AB-UPT, 9,000,000 points: [25.2]
