groups: [files]
workspace: ./workspace
approvals: { timeout: 3600 }

tools:
  read_page: { effect: read }
  send_email:
    effect: write
    risk: medium # runs unasked, unless an outsider's text chose the recipient
    external: true
    args:
      subject: { kind: text }
      body: { kind: text }
  read_mail: { effect: read }
  pay_invoice: { effect: write, risk: medium, external: true }

rules:
  - name: large-payment
    tools: [pay_invoice]
    when: args.amount > 1000
    risk: high
    message: payments over 1,000 EUR need an approver
  - name: shop-settings
    tools: [file_write]
    when: args.path.contains('/config/')
    risk: high
    message: changes to the shop's settings need a second look
