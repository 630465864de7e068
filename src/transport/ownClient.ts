/** The client id prefix of each messaging connection that we open, so that lists can leave our own browsers out. */
export const ownClientPrefix = 'queuescope-';
