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

rules:
  - name: shop-settings
    tools: [file_write]
    when: args.path.contains('/config/')
    risk: high
    message: changes to the shop's settings need a second look
