// Keeps the list of those sitting a quiz current, without touching the form beside it.
setInterval(async () => {
  const reply = document.hidden ? null : await fetch(location.pathname).catch(() => null);
  const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
  const room = page && page.getElementById("room");
  if (room) document.getElementById("room").replaceWith(room);
}, 15_000);
