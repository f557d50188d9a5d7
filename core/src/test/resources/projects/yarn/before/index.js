const ms = require("ms");

exports.label = (time) => ms(time);
