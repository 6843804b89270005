export const TRIALS_TITLE = 'Trials in this repository';
export const ORDERS_STAND = 'The trials give no reason to change an order.';
export const TASKS_DIFFER = 'Not all had the same tasks. The frontier and the orders go by those that two share.';
