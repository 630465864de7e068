/** Starts the client id of each AMQP connection that we open, so that lists can leave our own browsers out. */
export const ownClientPrefix = 'queuescope-';
