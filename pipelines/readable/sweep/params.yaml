seeds: [0]

# The paper's Table 4.
variants:
  - {name: 0.1-0.2-0.3, changes: loss.sc=0.1 loss.ea=0.2 loss.rr=0.3}
  - {name: 0.1-0.3-0.2, changes: loss.sc=0.1 loss.ea=0.3 loss.rr=0.2}
  - {name: 0.2-0.1-0.3, changes: loss.sc=0.2 loss.ea=0.1 loss.rr=0.3}
  - {name: 0.2-0.3-0.1, changes: loss.sc=0.2 loss.ea=0.3 loss.rr=0.1}
  - {name: 0.3-0.1-0.2, changes: loss.sc=0.3 loss.ea=0.1 loss.rr=0.2}
  - {name: 0.3-0.2-0.1, changes: loss.sc=0.3 loss.ea=0.2 loss.rr=0.1}
  - {name: 0.1-0.1-0.1, changes: loss.sc=0.1 loss.ea=0.1 loss.rr=0.1}
