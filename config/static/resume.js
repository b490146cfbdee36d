// Its author has signed in again, so a form that was kept goes on its way.
document.querySelector("#kept button").click();
