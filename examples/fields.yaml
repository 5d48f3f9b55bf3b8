supplier: {type: text, question: "Which company issued the invoice?"}
date: {type: date, question: "What is the date of the invoice?"}
total: {type: number, question: "How much is to be paid?"}
