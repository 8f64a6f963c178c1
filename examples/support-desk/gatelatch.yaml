# The model picks an action and its business values. The ticket, tenant, address, token and action id are the gate's.
agents:
  support: { tools: [query_knowledge, add_note, assign_queue, issue_refund] }

tools:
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
      queue: { trusted: ["*"] } # the business check admits only the tenant's own queues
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
    risk: high
    role: SUPPORT
    approver: REFUND_APPROVER
    otherApprover: true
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
