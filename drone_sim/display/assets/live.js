// Of the messages that viser's page has for the server within 50 ms, it sends only the first and
// the last. So clicks on buttons wait their turn, and each of three quick Steps counts.
(() => {
  const GAP_MS = 100;
  const waiting = [];
  let isBusy = false;

  function clickNext() {
    isBusy = false;
    // A button that has gone meanwhile takes no click.
    while (waiting.length && !isBusy) waiting.shift().click();
  }

  addEventListener('click', event => {
    const button = event.target.closest('button');
    if (!button) return;
    if (isBusy) {
      event.stopPropagation();
      waiting.push(button);
    } else {
      isBusy = true;
      setTimeout(clickNext, GAP_MS);
    }
  }, {capture: true});
})();

// Show the value at the cursor. A chart is replaced at each frame, so :hover would flicker.
(() => {
  let cursor = null;

  function pick() {
    const under = cursor && document.elementFromPoint(cursor.clientX, cursor.clientY);
    document.querySelector('.reading.picked')?.classList.remove('picked');
    under?.closest('.reading')?.classList.add('picked');
  }

  addEventListener('pointerover', event => {
    cursor = event.target.closest('.chart') ? event : null;
    pick();
  });
  new MutationObserver(pick).observe(document.body, {childList: true, subtree: true});
})();

// The picture is built well after the page has connected. Tell the server once it has been drawn.
(() => {
  let framesLeft = 5;  // The first ones wait for their shaders.

  function countFrame() {
    const canvas = document.querySelector('canvas[data-engine]');
    if (document.querySelector('.chart') && canvas && getComputedStyle(canvas).opacity === '1') framesLeft--;
    if (framesLeft) requestAnimationFrame(countFrame);
    else fetch('shown');
  }

  countFrame();
})();

// On viser's white, a white aircraft could not be seen.
document.head.insertAdjacentHTML('beforeend', '<style>canvas[data-engine] { background: #b9cfe4 }</style>');
