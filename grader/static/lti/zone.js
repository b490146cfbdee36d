// A new course starts in its instructor's own time zone.
const menu = document.querySelector("select[name=time_zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...menu.options].some((option) => option.value === here)) menu.value = here;
