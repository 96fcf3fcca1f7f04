seeds: [0, 1, 2]

variants:
  # The paper's Table 3.
  - {name: base, changes: loss.sc=0 loss.ea=0 loss.rr=0}
  - {name: sc, changes: loss.ea=0 loss.rr=0}
  - {name: sc-ea, changes: loss.rr=0}
  - {name: sc-ea-rr, changes: ""}
  # `ea` as the paper has it, with the edge map alone; and `rr` where `ea` has not already done its work.
  - {name: sc-edges, changes: loss.rr=0 loss.complexity=0}
  - {name: sc-rr, changes: loss.ea=0}
