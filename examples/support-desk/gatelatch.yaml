# The model picks an action and its business values. The ticket, tenant, address, token and action id are the gate's.
agents:
  support: { tools: [query_knowledge, add_note, assign_queue, issue_refund] }

rules:
  - name: known-queue
    tools: [assign_queue]
    when: "!(args.queue in facts.ticket.queues)"
    risk: critical
    message: this company has no such queue
  - name: within-balance
    tools: [issue_refund]
    when: args.currency != facts.ticket.order.currency || args.amountMinor > facts.ticket.order.balanceMinor
    risk: critical
    message: a refund is in the order's currency, and at most its balance
  - name: large-refund
    tools: [issue_refund]
    when: args.amountMinor > 10000
    approver: REFUND_APPROVER

totals:
  - name: refunds-per-order
    tools: [issue_refund]
    sum: args.amountMinor
    per: facts.ticket.order.id
    within: 30d
    over: 20000
    approver: REFUND_APPROVER
    quorum: 2

tools:
  # Not in the agent's list: only the gate calls it, for the rules and the approver.
  get_ticket:
    effect: read
    input:
      type: object
      properties:
        ticket: { type: string }
      required: [ticket]
    http:
      url: ${DESK_URL}/tickets/{ticket}
      audience: desk
      tenantField: tenant
    result:
      type: object
      properties:
        queues: { type: array, items: { type: string } }
        refundPolicy: { type: string }
        order:
          type: object
          properties:
            id: { type: string }
            state: { type: string }
            currency: { type: string }
            paidMinor: { type: integer }
            balanceMinor: { type: integer }
      required: [queues, order]

  query_knowledge:
    description: Search the help articles.
    effect: read
    args:
      query: { kind: text }
    input:
      type: object
      properties:
        query: { type: string, maxLength: 200 }
      required: [query]
    http:
      url: ${DESK_URL}/articles?q={query}
      audience: desk
      tenantField: tenant
    result:
      type: object
      properties:
        articles:
          type: array
          maxItems: 5
          items:
            type: object
            properties:
              title: { type: string, maxLength: 200 }
              body: { type: string, maxLength: 4000 }
      required: [articles]

  add_note:
    description: Add an internal note to the ticket.
    effect: write
    risk: low
    role: SUPPORT
    args:
      ticket: { from: session }
      text: { kind: text }
    input:
      type: object
      properties:
        ticket: { type: string }
        text: { type: string, minLength: 1, maxLength: 2000 }
      required: [text]
    http:
      url: ${DESK_URL}/tickets/{ticket}/notes
      audience: desk
      echo: actionId
      tenantField: tenant
    result:
      type: object
      properties:
        state: { const: done }
      required: [state]

  assign_queue:
    description: Move the ticket to one of this company's queues.
    effect: write
    risk: medium
    role: SUPPORT
    args:
      ticket: { from: session }
      queue: { trusted: ["*"] } # a rule admits only the tenant's own queues
    facts:
      ticket: { tool: get_ticket, args: { ticket: args.ticket } }
    input:
      type: object
      properties:
        ticket: { type: string }
        queue: { type: string, maxLength: 40 }
      required: [queue]
    http:
      method: PUT
      url: ${DESK_URL}/tickets/{ticket}/queue
      audience: desk
      echo: actionId
      tenantField: tenant
    result:
      type: object
      properties:
        state: { const: done }
      required: [state]

  issue_refund:
    description: Refund part or all of the ticket's order. The amount is in fen or cents.
    effect: write
    risk: medium
    role: SUPPORT
    approver: REFUND_APPROVER
    otherApprover: true
    facts:
      ticket: { tool: get_ticket, args: { ticket: args.ticket } }
    args:
      ticket: { from: session }
    input:
      type: object
      properties:
        ticket: { type: string }
        amountMinor: { type: integer, minimum: 1 }
        currency: { enum: [CNY, USD] }
      required: [amountMinor, currency]
    http:
      url: ${DESK_URL}/tickets/{ticket}/refunds
      audience: desk
      timeout: 10
      echo: actionId
      tenantField: tenant
      subjectField: requestedBy
      errorField: error
      lookUp:
        method: POST
        url: ${DESK_URL}/actions/{$actionId}/settle
        field: state
        done: [done]
        notDone: [void]
    result:
      type: object
      properties:
        state: { const: done }
        balanceMinor: { type: integer, minimum: 0 }
      required: [state, balanceMinor]
