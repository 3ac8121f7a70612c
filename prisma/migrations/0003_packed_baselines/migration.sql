-- Baselines are now packed. Each node takes a new one at its next poll; no stored sample changes.
DELETE FROM "NodeBaseline";
