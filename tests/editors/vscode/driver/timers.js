// Lets a test decide when the extension host's timers of certain delays expire. Other timers run normally.
const { setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = globalThis;
const heldCallbacks = new Map();

exports.holdTimers = (heldDelays) => {
  globalThis.setTimeout = (callback, delay, ...args) => {
    if (!heldDelays.includes(delay)) {
      return realSetTimeout(callback, delay, ...args);
    }
    const timer = realSetTimeout(() => {});
    heldCallbacks.set(timer, () => callback(...args));
    return timer;
  };
  globalThis.clearTimeout = (timer) => {
    heldCallbacks.delete(timer);
    realClearTimeout(timer);
  };
};

exports.expireTimers = () => {
  const callbacks = [...heldCallbacks.values()];
  heldCallbacks.clear();
  for (const callback of callbacks) {
    callback();
  }
};

exports.restoreTimers = () => {
  globalThis.setTimeout = realSetTimeout;
  globalThis.clearTimeout = realClearTimeout;
  exports.expireTimers();
};
