/** What the back end starts with, by tenant. */
export const sampleData = () => ({
  acme: {
    queues: ['billing', 'shipping'],
    refundPolicy: 'Damaged goods are refunded up to the order balance within 30 days of delivery.',
    articles: [
      { title: 'Damaged goods', body: 'Refund the damaged item, then move the ticket to the billing queue.' },
      { title: 'Late parcels', body: 'Move the ticket to the shipping queue. No refund before 14 days.' },
    ],
    tickets: {
      'T-1001': {
        queue: 'inbox',
        notes: [],
        order: { id: 'O-7731', state: 'delivered', currency: 'CNY', paidMinor: 25_800, refunds: [] },
      },
    },
  },
  globex: {
    queues: ['enterprise'],
    refundPolicy: 'Unused licences are refunded pro rata.',
    articles: [{ title: 'Damaged licence keys', body: 'Issue a new key.' }],
    tickets: {
      'T-2001': {
        queue: 'inbox',
        notes: [],
        order: { id: 'O-9002', state: 'active', currency: 'USD', paidMinor: 900_000, refunds: [] },
      },
    },
  },
});
