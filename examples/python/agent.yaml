# The agent sends its tools' schemas itself, so the policy only labels them.
tools:
  get_order: { effect: read } # runs
  refund: { effect: write } # waits for a person
  delete_order: { risk: critical } # refused
