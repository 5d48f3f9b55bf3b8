// The browser's storage, with promises.

/** Gives `transact(mode, work)`. `work` gets the `stores`, which are named with their key paths. */
export function database(title, formatVersion, stores) {
  // Another service may be under another path of the same origin.
  const name = `${title}:${location.pathname}`;
  let opened;

  const open = () => new Promise((resolve, reject) => {
    const request = indexedDB.open(name, formatVersion);
    request.onupgradeneeded = () => {
      for (const [store, keyPath] of Object.entries(stores)) request.result.createObjectStore(store, { keyPath });
    };
    request.onsuccess = () => {
      const connection = request.result;
      connection.onclose = connection.onversionchange = () => {
        connection.close();
        opened = null;
      };
      resolve(connection);
    };
    request.onerror = () => reject(request.error);
  });

  async function transact(mode, work) {
    const transaction = (await (opened ??= open())).transaction(Object.keys(stores), mode);
    const outcome = work(...Object.keys(stores).map((store) => transaction.objectStore(store)));
    // Now, or a page that is about to close would take the change with it.
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(outcome);
      transaction.onabort = () => reject(transaction.error);
    });
  }

  return { transact, tabs: new BroadcastChannel(name) };
}
