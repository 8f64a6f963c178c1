groups: [files]
workspace: .
tools:
  file_write: { risk: high } # every write asks
